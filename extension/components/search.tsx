import * as React from 'react';
import { Icon } from './icon';

export function Search(props: { label: string; text: string; onChange: (text: string) => void }): React.ReactElement {
  const { label, text, onChange } = props;
  return (
    <div className="waves-search">
      <Icon shape="search" />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        value={text}
        onChange={({ target }) => onChange(target.value)}
      />
    </div>
  );
}
