import * as React from 'react';
import { Notice } from './notice';

interface State {
  failure?: string;
}

/** The ApplicationSet page has no boundary of its own, so an error here would blank all of Argo CD. */
export class ErrorBoundary extends React.Component<{ children: React.ReactNode }, State> {
  override state: State = {};

  static getDerivedStateFromError(error: unknown): State {
    return { failure: String(error) };
  }

  override render(): React.ReactNode {
    if (this.state.failure === undefined) return this.props.children;
    return (
      <Notice tone="failure" shape="alert" title="The Waves tab could not be drawn" loud>
        <p>Rollouts are not affected. Check that the tab and the backend are of one version.</p>
        <pre>{this.state.failure}</pre>
        <button type="button" className="waves-button" onClick={() => this.setState({ failure: undefined })}>
          Try again
        </button>
      </Notice>
    );
  }
}
