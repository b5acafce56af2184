import * as React from 'react';
import { Button } from './button';
import { Notice } from './notice';

interface Props {
  children: React.ReactNode;
  /** What to show where there is no room for the notice. */
  fallback?: React.ReactNode;
}

interface State {
  failure?: string;
}

/** Neither the ApplicationSet page nor the status panel has a boundary, so an error here would blank all of Argo CD. */
export class ErrorBoundary extends React.Component<Props, State> {
  override state: State = {};

  static getDerivedStateFromError(error: unknown): State {
    return { failure: String(error) };
  }

  override render(): React.ReactNode {
    if (this.state.failure === undefined) return this.props.children;
    return (
      this.props.fallback ?? (
        <Notice tone="failure" shape="alert" title="The Waves tab could not be drawn" loud>
          <p>Rollouts are not affected. Check that the tab and the backend are of one version.</p>
          <pre>{this.state.failure}</pre>
          <Button onClick={() => this.setState({ failure: undefined })}>Try again</Button>
        </Notice>
      )
    );
  }
}
