import '@vscode/codicons/dist/codicon.css';
import './style.css';
import { render } from 'preact';
import { App } from './app';
import { editorSource } from './editorSource';

const source = editorSource();
source.connect((state) => render(<App source={source} state={state} />, document.body));
