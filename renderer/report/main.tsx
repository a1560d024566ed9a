import '../zod-without-eval.ts'
import '../theme/base.css'
import '../theme/fonts.ts'
import { createRoot } from 'react-dom/client'
import { REPORT_DATA_ID } from '../../shared/export/report-data.ts'
import { openReport } from './open-report.ts'
import { Report } from './Report.tsx'

const root = document.getElementById('root')
const data = document.getElementById(REPORT_DATA_ID)?.textContent
if (root && data) createRoot(root).render(<Report report={openReport(JSON.parse(data))} />)
else root?.append('This report is incomplete: the end of its file is missing.')
